{%- set home = grains['home'] %}

shop files:
  file.recurse:
    - name: {{ home }}/bin
    - source: salt://app/files
    - file_mode: 755

shop:
  cmd.wait:
    - name: bin/restart {{ pillar['programs']['node'] | quote }} {{ grains['port'] }}
    - cwd: {{ home }}
    - watch:
      - file: shop files
