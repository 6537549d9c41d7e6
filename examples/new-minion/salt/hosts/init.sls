hosts of this site:
  file.managed:
    - name: {{ grains.home }}/hosts
    - source: salt://hosts/hosts.jinja
    - template: jinja
    - makedirs: True
