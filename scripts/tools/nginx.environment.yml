# Not Debian's nginx, whose package starts a service on port 80.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nginx=1.30
