# Every node that has a key, one that is being removed included: its peers talk to it until it is gone.
{%- set lines = [] %}
{%- for id, endpoint in salt['mine.get']('*', 'endpoint') | dictsort if endpoint.address | is_ip %}
{%-   do lines.append(endpoint.address ~ ' ' ~ id) %}
{%- endfor %}

hosts:
  file.blockreplace:
    - name: {{ grains.get('hosts_file', '/etc/hosts') }}
    - marker_start: '# BEGIN the fleet'
    - marker_end: '# END the fleet'
    - content: {{ lines | join('\n') | json }}
    - append_if_not_found: True
    - backup: False
