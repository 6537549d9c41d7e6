{% set newcomer = pillar.newcomer %}

publish its address:
  salt.function:
    - name: mine.update
    - tgt: {{ newcomer | json }}

set it up:
  salt.state:
    - tgt: {{ newcomer | json }}
    - highstate: True
    - require:
      - publish its address

{% if '-' in newcomer %}
tell its neighbours:
  salt.state:
    - tgt: {{ (newcomer.split('-')[0] ~ '-* and not ' ~ newcomer) | json }}
    - tgt_type: compound
    - sls: hosts
    {# The first minion of a site has none. #}
    - expect_minions: False
    - require:
      - set it up
    - require_in:
      - remember it
{% endif %}

tell the monitor:
  salt.state:
    - tgt: monitor
    - sls: monitor
    - require:
      - set it up

remember it:
  salt.function:
    - name: grains.set
    - tgt: {{ newcomer | json }}
    - arg: [welcomed, True]
    - require:
      - tell the monitor
