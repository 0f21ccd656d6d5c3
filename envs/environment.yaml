# From the root of a clone: micromamba create -f envs/environment.yaml (or conda env create -f)
name: hmmvc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cxx-compiler # pyworld builds from source.
  - dask-core
  - distributed
  - h5py
  - matplotlib-base
  - numba
  - numpy
  - scikit-learn
  - scipy
  - setuptools<81
  - pip
  - pip:
      - ..[cluster]
