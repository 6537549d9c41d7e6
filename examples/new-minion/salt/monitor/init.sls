what to watch:
  file.serialize:
    - name: {{ grains.home }}/targets.json
    - serializer: json
    - dataset: {{ salt['mine.get']('*-*', 'address') | json }}
    - makedirs: True
