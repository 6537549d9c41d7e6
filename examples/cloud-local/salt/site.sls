# From nothing to a balancer and its web nodes: master orch site
{%- set nodes = ['web1', 'web2', 'web3'] %}

shop:
  cloud_network.present:
    - provider: local
    - addresses: 10.213.7.0/24

anyone-to-balancer:
  cloud_firewall.present:
    - provider: local
    - network: shop
    - source_filter: any
    - rules: tcp:80
    - target_tags: balancer

balancer-to-web:
  cloud_firewall.present:
    - provider: local
    - network: shop
    - source_tags: balancer
    - rules: tcp:8080
    - target_tags: web

{%- for name in ['lb'] + nodes %}
{%- set role = 'balancer' if name == 'lb' else 'web' %}

{{ name }}:
  cloud_instance.present:
    - provider: local
    - network: shop
    - tags: {{ role }}
    - labels: {role: {{ role }}}
    - delete_disk: True
    - wait_for_minion: True
{%- endfor %}

www:
  cloud_dns.a_record:
    - provider: local
    - value: <lb.cloud_instance.ip>

configure the web nodes:
  salt.state:
    - tgt: role:web
    - tgt_type: label
    - sls: web

configure the balancer:
  salt.state:
    - tgt: lb
    - sls: balancer
    - pillar:
        nodes:
        {%- for name in nodes %}
          {{ name }}: <{{ name }}.cloud_instance.private_ip>:8080
        {%- endfor %}
    - require:
      - salt: configure the web nodes
