// The browser's end of a live view. bridge.py describes the messages.

const CONFIRM_EVERY = 100; // ms. A message to the kernel makes the whole lab repaint, so send few.
const RATE_EVERY = 1000; // ms
const LONGEST_SILENCE = 5000; // ms. After this, a message may have been lost with the connection.
const BROWSER_KEYS = /^(Tab|F\d+)$/;

function add(parent, tag, className, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.className = className;
  child.textContent = text;
  return child;
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A painter turns a frame into three.js objects: `fill` takes the bytes of one look, and `arrange`
// and `remove` are optional. This is the usual one. A scene may bring another, as a module's source.
function paintInstances({ meshes }) {
  return {
    fill(index, bytes) {
      const { geometry } = meshes[index];
      const buffer = Object.values(geometry.attributes).find((attribute) => attribute.data).data;
      const rows = new Float32Array(bytes);
      geometry.maxInstancedCount = rows.length / buffer.stride;
      if (rows.length > 0) buffer.setArray(rows).needsUpdate = true;
    },
  };
}

// Put the pythreejs renderer into `holder`. Frames go straight into its three.js objects, since a
// change of widget state would cost several messages.
async function mountScene(manager, ids, holder, orbit, report) {
  const ready = async (id) => {
    const model = await manager.get_model(id);
    await model.initPromise;
    return model;
  };
  const renderer = await ready(ids.renderer);
  const meshes = (await Promise.all(ids.meshes.map(ready))).map((model) => model.obj);
  const camera = renderer.get("camera").obj;
  const source = ids.painter && `data:text/javascript,${encodeURIComponent(ids.painter)}`;
  const paint = source ? (await import(source)).default : paintInstances;
  const painter = await paint({ ids, ready, meshes, camera, holder, orbit, report });
  const view = await manager.create_view(renderer);
  holder.append(view.el);
  if (orbit) add(holder, "span", "course-hint", "drag to orbit · Ctrl + scroll to zoom");
  else holder.classList.add("course-fixed");
  // A bare wheel scrolls the lesson, as it does everywhere else on the page.
  const keepWheel = (event) => event.ctrlKey || event.metaKey || event.stopPropagation();
  holder.addEventListener("wheel", keepWheel, { capture: true, passive: true });

  return {
    fill: (index, { buffer, byteOffset, byteLength }) =>
      painter.fill(index, buffer.slice(byteOffset, byteOffset + byteLength)),
    draw(uniforms) {
      for (const { material } of meshes) {
        for (const name in uniforms) material.uniforms[name].value = uniforms[name];
      }
      painter.arrange?.(uniforms);
      view.renderScene();
    },
    remove: () => [painter, view].forEach((part) => part.remove?.()),
  };
}

// While `stage` has the focus, its keys go to `report` and never to the lab's shortcuts.
function listenToKeys(stage, hint, report) {
  const held = new Set();
  let focused = false;
  const state = (pressed = []) => ({ held: [...held], pressed, focused });

  function setFocus(value) {
    if (focused === value) return;
    focused = value;
    held.clear();
    stage.classList.toggle("course-focused", focused);
    report(state());
  }

  function leave() {
    if (stage.contains(document.activeElement)) document.activeElement.blur();
    setFocus(false);
  }

  function keyDown(event) {
    event.stopPropagation();
    if (event.code === "Escape") {
      leave();
      stage.closest(".jp-Cell")?.focus({ preventScroll: true });
    } else if (event.ctrlKey || event.metaKey || event.altKey || BROWSER_KEYS.test(event.code)) {
      // The browser's own shortcut, and it may swallow the release of any key that is down.
      if (held.size === 0) return;
      held.clear();
      report(state());
    } else {
      event.preventDefault();
      if (held.has(event.code)) return;
      held.add(event.code);
      report(state(event.repeat ? [] : [event.code]));
    }
  }

  function keyUp(event) {
    event.stopPropagation();
    if (held.delete(event.code)) report(state());
  }

  stage.tabIndex = 0;
  stage.setAttribute("role", "application");
  stage.setAttribute("data-lm-suppress-shortcuts", "true");
  if (hint) stage.dataset.hint = hint;
  stage.addEventListener("keydown", keyDown, { capture: true });
  stage.addEventListener("keyup", keyUp, { capture: true });
  stage.addEventListener("pointerdown", () => stage.focus({ preventScroll: true }));
  stage.addEventListener("focusin", () => setFocus(true));
  stage.addEventListener("focusout", (event) => setFocus(stage.contains(event.relatedTarget)));
  return { state, leave };
}

async function render({ model, el }) {
  const stage = add(el, "div", "course-stage");
  const holder = add(stage, "div", "course-scene");
  const picture = add(stage, "div", "course-picture");
  const line = add(el, "div", "course-status");
  const status = add(line, "span", "course-status-text", "Waiting for the kernel…");
  const rate = add(line, "span", "course-rate");
  const error = add(el, "pre", "course-error");
  error.setAttribute("role", "alert");
  stage.setAttribute("role", "img");
  stage.setAttribute("aria-label", model.get("alt"));

  let scene = null;
  if (model.get("scene").renderer) {
    try {
      const point = (pointer) => model.send({ kind: "pointer", pointer });
      const manager = model.widget_manager;
      scene = await mountScene(manager, model.get("scene"), holder, model.get("orbit"), point);
    } catch (cause) {
      const advice = "Turn on WebGL in the browser, and run `course doctor`.";
      add(holder, "pre", "course-error", `The 3D scene could not start. ${advice}\n${cause}`);
    }
  }

  const { hint } = model.get("keyboard") ?? {};
  const report = (keys) => model.send({ kind: "keys", keys });
  const keyboard = hint === undefined ? null : listenToKeys(stage, hint, report);

  let visible = false;
  let latest = null; // Frames that come faster than the screen draws replace one another,
  let html = null; // but each carries only what changed, so these two gather their parts.
  const rows = new Map();
  let drawRequest = 0;
  let confirmTimer = 0;
  let silenceTimer = 0;
  let drawn = 0;
  let counted = { frames: 0, since: null };

  function receive(frame, buffers) {
    latest = frame;
    html = frame.html ?? html;
    frame.looks.forEach((look, i) => rows.set(look, buffers[i]));
    if (visible) drawRequest ||= requestAnimationFrame(draw);
  }

  function draw(now) {
    drawRequest = 0;
    rows.forEach((bytes, look) => scene?.fill(look, bytes));
    rows.clear();
    scene?.draw(latest.uniforms);
    if (html !== null) picture.innerHTML = html;
    html = null;
    setText(status, latest.status);
    setText(error, latest.error);
    countFrame(now);
    drawn = latest.number;
    confirmTimer ||= setTimeout(confirm, CONFIRM_EVERY);
    clearTimeout(silenceTimer);
    if (latest.playing) silenceTimer = setTimeout(greet, LONGEST_SILENCE);
  }

  function countFrame(now) {
    if (!latest.playing || counted.since === null) {
      setText(rate, latest.paused ? "paused" : "");
      counted = { frames: 0, since: latest.playing ? now : null };
      return;
    }
    counted.frames += 1;
    if (now - counted.since < RATE_EVERY) return;
    const perSecond = (1000 * counted.frames) / (now - counted.since);
    setText(rate, `${perSecond.toFixed(perSecond < 10 ? 1 : 0)} frames a second`);
    counted = { frames: 0, since: now };
  }

  function confirm() {
    confirmTimer = 0;
    if (visible) model.send({ kind: "drawn", number: drawn });
  }

  function greet() {
    if (visible) model.send({ kind: "hello", keys: keyboard?.state() });
  }

  const observer = new IntersectionObserver((entries) => {
    visible = entries.at(-1).isIntersecting;
    counted.since = null;
    if (!visible) keyboard?.leave();
    greet();
  });
  model.on("msg:custom", receive);
  observer.observe(el);

  return () => {
    visible = false;
    observer.disconnect();
    keyboard?.leave();
    model.off("msg:custom", receive);
    cancelAnimationFrame(drawRequest);
    clearTimeout(confirmTimer);
    clearTimeout(silenceTimer);
    scene?.remove();
  };
}

export default { render };
