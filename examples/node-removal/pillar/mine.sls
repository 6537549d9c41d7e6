mine_functions:
  endpoint: [mine_function: grains.item, address, port]
