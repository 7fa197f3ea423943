<?xml version="1.0"?>
<!-- How `failover init` recognises Redis or Valkey on a host. docs/real-hosts.md explains the attributes. -->
<configuration>
  <service name="redis" process="^([^ ]*/)?(redis|valkey)-server [^ ]*:[0-9]+ *$" port="6379"
           port.pattern="^[^ ]* [^ ]*:([0-9]+)" works.in.data="true" retitles="true"
           init.scripts="redis-server,redis,valkey-server"/>
  <service name="sentinel" process="^([^ ]*/)?(redis|valkey)-.*\[sentinel\]" optional="true" port="26379"
           port.pattern="^[^ ]* [^ ]*:([0-9]+)" retitles="true" init.scripts="redis-sentinel,valkey-sentinel"/>
</configuration>
