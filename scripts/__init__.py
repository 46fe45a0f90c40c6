"""Tools for those who work on Slopewise. Run them from the checkout, as `python -m scripts.NAME`."""

from compute.core.threads import leave_the_cores_to_numba

leave_the_cores_to_numba()  # As the app does, or Muon's products would round differently.
