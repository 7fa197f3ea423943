<?xml version="1.0"?>
<!-- The agent's file for units.sh: Debian's own Patroni unit, and small units that the script writes. -->
<configuration>
  <property name="token.file" value="token"/>
  <property name="state.dir" value="/var/lib/machine-failover"/>
  <service name="patroni" unit="patroni.service" port="5432" start.timeout="2m"/>
  <service name="patroni-alone" pid.command="systemctl show -P MainPID patroni" port="5432"/>
  <service name="restarting" unit="restarting.service" start.timeout="2m"/>
  <service name="supervised" unit="restarting.service" start.timeout="2m" supervised="true"/>
  <service name="no-main" unit="no-main.service" start.timeout="2m"/>
  <service name="activated" unit="activated.service" port="7000" start.timeout="2m"/>
</configuration>
