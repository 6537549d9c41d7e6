# Salt applies this to put Saltern's minion beside its own. Put the single-file minion in this folder, as `minion`.
{% set saltern = pillar['saltern'] %}

fetch saltern:
  file.managed:
    - name: /var/cache/saltern-install/minion
    - source: salt://saltern/minion
    - mode: "0755"
    - makedirs: True
    - show_changes: False

install saltern:
  cmd.run:
    - name: >-
        /var/cache/saltern-install/minion install
        --master "$MASTER" --fingerprint "$FINGERPRINT" --id "$ID" --token -
    - env:
        MASTER: {{ saltern['master'] | json }}
        FINGERPRINT: {{ saltern['fingerprint'] | json }}
        ID: {{ grains['id'] | json }}
    - stdin: {{ saltern['token'] | json }}
    # Once it has joined, it is left alone, so that this state never undoes a `minion.upgrade`.
    - unless: /usr/local/bin/minion doctor
    - require:
      - file: fetch saltern
