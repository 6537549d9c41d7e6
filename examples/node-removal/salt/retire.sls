stop the shop:
  cmd.run:
    - name: kill "$(cat shop.pid)"; rm shop.pid
    - cwd: {{ grains['home'] }}
    - onlyif: test -f shop.pid
