# In a clone: `conda env create -f environment.yml`, then `conda activate ecs-course`.
# The bounds are those of pyproject.toml.
name: ecs-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - anywidget>=0.9.21,<0.12
  - filelock>=3.18,<5
  - ipykernel>=6.29.5,<8
  - ipython>=9.0,<10
  - ipywidgets>=8.1.7,<9
  - jupyterlab>=4.4,<5
  - matplotlib-base>=3.10,<4
  - nbformat>=5.10.4,<6
  - numba>=0.62,<0.69
  - numpy>=2.2,<3
  - packaging>=24,<28
  - psutil>=7.0,<8
  - pytest>=8.4,<10
  - pythreejs>=2.4.2,<3
  - rich>=14.0,<16
  - scipy>=1.16,<2
  - typer>=0.16,<0.30
  - pip
  - pip:
      - --editable .
