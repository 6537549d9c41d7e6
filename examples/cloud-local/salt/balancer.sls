{%- from "serve.jinja" import serve with context %}
{%- set configuration %}
global
    maxconn 200
defaults
    mode http
    timeout connect 10s
    timeout client 60s
    timeout server 60s
listen site
    bind :80
    balance roundrobin
{%- for name, address in pillar['nodes'] | dictsort %}
    server {{ name }} {{ address }}
{%- endfor %}
{% endset %}
{{ serve(configuration, 80) }}
