greeting:
  file.managed:
    - name: {{ grains.home }}/motd
    - contents: This is {{ grains.id }}.
    - makedirs: True
