include: [app.service]

previous release:
  file.managed:
    - name: {{ grains['home'] }}/release
    - source: {{ grains['home'] }}/release.previous
    - watch_in:
      - cmd: shop
