# The oldest release of Kubernetes that kubetide supports.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kubernetes-server=1.24.3
