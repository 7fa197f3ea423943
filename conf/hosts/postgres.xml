<?xml version="1.0"?>
<!-- How `failover init` recognises PostgreSQL on a host. docs/real-hosts.md explains the attributes. -->
<configuration>
  <service name="postgres" process="^([^ ]*/)?(postgres|postmaster)( |$)" port="5432" works.in.data="true"
           data.option="-D" data.variable="PGDATA" init.scripts="postgresql" variables="^PG"/>
</configuration>
