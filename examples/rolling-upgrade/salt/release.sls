# master orch release pillar='{version: "2.0"}'

include:
  - upgrade

balancer answers:
  salt.function:
    - name: haproxy.get_backend
    - tgt: roles:balancer
    - tgt_type: grain
    - arg: [shop]
    - require_in: [upgrade the shop]

nodes answer:
  salt.function:
    - name: test.ping
    - tgt: roles:web
    - tgt_type: grain
    - require_in: [upgrade the shop]

announce the release:
  salt.runner:
    - name: event.send
    - arg: [shop/release/done]
    - require: [upgrade the shop]

raise the alarm:
  salt.runner:
    - name: event.send
    - arg: [shop/release/failed]
    - onfail: [upgrade the shop]
