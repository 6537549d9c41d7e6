# master orch upgrade pillar='{version: "2.0"}'

upgrade the shop:
  salt.rollout:
    - tgt: roles:web
    - tgt_type: grain
    - balancer: {tgt: 'roles:balancer', tgt_type: grain, backend: shop}
    - sls: app
    - pillar: {version: {{ pillar['version'] | json }}}
    - check:
        url: http://127.0.0.1:{grains.port}/health
        wait_for: {{ pillar.get('patience', 5) }}
    - rollback: app.rollback
    - batch: {{ pillar.get('batch', 1) }}
    - min_available: 50%
{%- if 'slack_channel' in pillar %}
    - notify:
        function: slack.post_message
        kwarg: {channel: {{ pillar['slack_channel'] | json }}}
{%- endif %}
