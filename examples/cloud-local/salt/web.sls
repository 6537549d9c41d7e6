{%- from "serve.jinja" import serve with context %}
{%- set configuration %}
global
    maxconn 200
defaults
    mode http
    timeout connect 10s
    timeout client 60s
    timeout server 60s
frontend page
    bind :8080
    http-request return status 200 content-type text/plain string "Hello from {{ grains['id'] }}\n"
{% endset %}
{{ serve(configuration, 8080) }}
