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
    - name: {{ (haproxy ~ ' -D -f haproxy.cfg -p haproxy.pid -sf $(cat haproxy.pid 2>/dev/null)') | json }}
    - cwd: {{ home }}
    - onchanges:
      - file: haproxy.cfg
