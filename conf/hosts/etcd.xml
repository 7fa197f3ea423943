<?xml version="1.0"?>
<!-- How `failover init` recognises etcd on a host. docs/real-hosts.md explains the attributes. -->
<configuration>
  <service name="etcd" process="^([^ ]*/)?etcd( |$)" port="2379"
           port.pattern="(listen-client-urls|ETCD_LISTEN_CLIENT_URLS)[= ][^ ,]*:([0-9]+)"
           data.pattern="^(.*)/member/snap/db$" init.scripts="etcd" variables="^ETCD_"/>
</configuration>
