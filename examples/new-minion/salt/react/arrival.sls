{# The master sets data.id, and has the minion's grains by the time that it fires this event. #}
{% set known = salt.saltutil.runner('cache.grains', tgt=data.id).get(data.id, {}) %}

{% if not known.get('welcomed') %}
welcome:
  runner.state.orchestrate:
    - args:
      - mods: welcome
      - pillar:
          newcomer: {{ data.id | json }}
{% endif %}
