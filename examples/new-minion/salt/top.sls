base:
  '*':
    - common
  '*-*':
    - hosts
  monitor:
    - monitor
