# The CPU-only route, and the one for Windows. From the root of the checkout:
#   conda env create -f environment.yml
#   conda activate geneval-lite
#   geneval-lite course my-course
name: geneval-lite
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch-cpu>=2.10
  - torchvision>=0.25
  - certifi
  - huggingface_hub
  - ipywidgets
  - jinja2
  - jupyterlab
  - lazy-loader
  - matplotlib-base
  - numba
  - numpy
  - pillow>=11.3
  - platformdirs
  - safetensors
  - scikit-learn
  - scipy
  - threadpoolctl
  - tqdm
  - pip
  - pip:
      - persim
      - ripser  # conda-forge's build needs a conda persim
      - --editable .
