base:
  'G@roles:web': [app]
  'G@roles:balancer': [balancer]
