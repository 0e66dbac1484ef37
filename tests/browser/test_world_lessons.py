"""The slot table and the inspector, worked as lessons 03 and 04 ask."""

import pytest

pytestmark = pytest.mark.browser


def test_the_slot_table_destroys_the_chosen_id_and_uses_its_slot_again(visit):
    notebook = visit("notebooks/03_entities_and_components.ipynb")
    for text in ("class Id(", "class Pool:", "slot_panel(Pool)"):
        notebook.run(cell := notebook.index_of(text))
    view = notebook.view(cell)
    view.card.locator("select").select_option(label="3v1")
    view.press("Destroy")
    view.wait_for_text("The next spawn takes slot 3.")
    view.press("Spawn")
    view.wait_for_text("3v2")
    view.press("Destroy")
    view.wait_for_text("3v1 is stale")


def test_the_inspector_follows_its_buttons_its_text_box_and_later_cells(visit):
    notebook = visit("notebooks/04_archetypes_and_chunks.ipynb")
    notebook.run_all()
    cell = notebook.index_of("Inspector(sea")
    view = notebook.view(cell)
    view.press("Pip: Energy on/off")
    view.wait_for_text("700v1 is in table 1, chunk 0, row 150.")
    view.press("Pip: Energy on/off")
    view.wait_for_text("700v1 is in table 0, chunk 2, row 1,299.")
    view.card.get_by_role("textbox").fill("1299v1")
    view.card.get_by_role("textbox").press("Enter")
    view.wait_for_text("1299v1 is in table 0, chunk 1, row 700.")
    notebook.set_source(cell + 1, notebook.sources()[cell + 1].replace("[:0]", "[:500]"))
    notebook.run(cell + 1)
    view.wait_for_text("1,450 entities in 3 tables")
    assert notebook.errors() == []
