# master orch remove pillar='{node: web1}'
# `replacement: ID` in the pillar names the node that takes over.

{%- set node = pillar['node'] %}
{%- set plan = salt['nodes.replacement'](node,
      minimum={'web': 2}, tgt='G@roles:spare', prefer=['G@disk:ssd'], replacement=pillar.get('replacement')) %}
{%- set others = '* and not L@' ~ node %}

mark {{ node }}:
  salt.function:
    - name: grains.setval
    - tgt: {{ node }}
    - arg: [removal_in_progress, True]
    - fail_minions: [{{ node }}]
    - failhard: True

drain {{ node }}:
  salt.function:
    - name: haproxy.drain_server
    - tgt: roles:balancer
    - tgt_type: grain
    - arg: [{{ node }}, shop]
    - failhard: True

take {{ node }} out of the balancer:
  salt.state:
    - tgt: roles:balancer
    - tgt_type: grain
    - sls: balancer
    - pillar: {leaving: {{ node }}}
    - failhard: True

{%- if plan.replacement %}

start the shop on {{ plan.replacement }}:
  salt.state:
    - tgt: {{ plan.replacement }}
    - sls: app
    - pillar: {version: {{ pillar.get('version', '1.0') | json }}}
    - failhard: True

give {{ plan.replacement }} its roles:
  salt.function:
    - name: grains.setval
    - tgt: {{ plan.replacement }}
    - arg: [roles, {{ plan.roles | json }}]
    - failhard: True

add {{ plan.replacement }} to the balancer:
  salt.state:
    - tgt: roles:balancer
    - tgt_type: grain
    - sls: balancer,hosts
    - pillar: {leaving: {{ node }}}
    - failhard: True
{%- endif %}

# A node that is dead cannot be stopped, and is removed all the same.
retire {{ node }}:
  salt.state:
    - tgt: {{ node }}
    - sls: retire
    - expect_minions: False
    - failhard: True

forget {{ node }}:
  salt.wheel:
    - name: key.delete
    - match: {{ node }}
    - failhard: True

take {{ node }} out of the hosts files:
  salt.state:
    - tgt: {{ others | json }}
    - tgt_type: compound
    - sls: hosts
