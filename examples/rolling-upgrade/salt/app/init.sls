{%- set home = grains['home'] %}

include: [app.service]

# The rollback returns to this copy.
keep the running release:
  file.copy:
    - name: {{ home }}/release.previous
    - source: {{ home }}/release
    - force: True
    - onlyif: test -f {{ home | quote }}/release
    - prereq:
      - file: release

# With no version in the pillar, a node stays on the one that it has.
release:
  file.managed:
    - name: {{ home }}/release
    - contents: {{ pillar.get('version', '1.0') | json }}
    - replace: {{ 'version' in pillar }}
    - makedirs: True
    - watch_in:
      - cmd: shop
