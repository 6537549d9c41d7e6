mine_functions:
  address:
    - mine_function: grains.get
    - address
