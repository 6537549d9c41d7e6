{%- set home = grains['home'] %}
{%- set haproxy = pillar['programs']['haproxy'] | quote %}

haproxy.cfg:
  file.managed:
    - name: {{ home }}/haproxy.cfg
    - source: salt://balancer/haproxy.cfg.jinja
    - template: jinja
    - makedirs: True
    - check_cmd: {{ (haproxy ~ ' -c -q -f') | json }}

haproxy:
  cmd.run:
    # A running HAProxy hands its listening sockets over, so a reload refuses no connection.
    - name: |
        if kill -0 "$(cat haproxy.pid)"; then
          set -- -x {{ salt['config.get']('haproxy.socket') | quote }} -sf "$(cat haproxy.pid)"
        fi 2>/dev/null
        {{ haproxy }} -D -f haproxy.cfg -p haproxy.pid "$@"
    - cwd: {{ home }}
    - onchanges:
      - file: haproxy.cfg
