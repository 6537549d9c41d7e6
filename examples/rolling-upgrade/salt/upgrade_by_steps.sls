# master orch upgrade_by_steps pillar='{version: "2.0"}'
# Add `only: [web1]` to the pillar to upgrade some of the nodes.

{%- set web = salt['saltutil.runner']('cache.grains', tgt='roles:web', tgt_type='grain') %}

{%- for node in pillar.get('only', web | sort) %}
{%-   if node not in web %}
{{      raise(node ~ ' is not a web node') }}
{%-   endif %}

# `prereq` asks the node for a dry run first, so a node with nothing to change is not drained.
drain {{ node }}:
  salt.function:
    - name: haproxy.drain_server
    - tgt: roles:balancer
    - tgt_type: grain
    - arg: [{{ node }}, shop]
    - prereq:
      - salt: deploy {{ node }}

deploy {{ node }}:
  salt.state:
    - tgt: {{ node }}
    - sls: app
    - pillar: {version: {{ pillar['version'] | json }}}

check {{ node }}:
  http.wait_for_successful_query:
    - name: http://127.0.0.1:{{ web[node]['port'] }}/health
    - status: 200
    - wait_for: {{ pillar.get('patience', 5) }}
    - require:
      - salt: deploy {{ node }}

restore {{ node }}:
  salt.function:
    - name: haproxy.enable_server
    - tgt: roles:balancer
    - tgt_type: grain
    - arg: [{{ node }}, shop]
    - onchanges:
      - salt: deploy {{ node }}
    - require:
      - http: check {{ node }}

wait for {{ node }}:
  salt.function:
    - name: haproxy.wait_state
    - tgt: roles:balancer
    - tgt_type: grain
    - arg: [shop, {{ node }}]
    - onchanges:
      - salt: restore {{ node }}

# A failure of any step above fails the one that waits, through the requisites.
{%-   if 'slack_channel' in pillar %}
report {{ node }}:
  slack.post_message:
    - channel: {{ pillar['slack_channel'] | json }}
    - message: The upgrade stopped at {{ node }}.
    - onfail:
      - salt: wait for {{ node }}
{%-   endif %}

stop at {{ node }}:
  test.fail_without_changes:
    - comment: {{ node }} did not come back, so the other nodes are left as they are.
    - failhard: True
    - onfail:
      - salt: wait for {{ node }}
{%- endfor %}
