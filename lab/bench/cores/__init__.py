"""Each module here lists its CORES: the machines that run and price a call."""
