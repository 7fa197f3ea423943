<?xml version="1.0"?>
<!-- What all saboteurs share. var.damage names the damage and var.victim its node; with "none" a lab must pass. -->
<configuration>
  <property name="http.port" value="-1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>
  <property name="recovery.timeout" value="20s"/>
  <property name="client.timeout" value="2s"/>
  <property name="client.value.size" value="8,300"/>
  <property name="client.final.timeout" value="10s"/>
  <property name="replica.catchup.timeout" value="1s"/>
  <property name="var.damage" value="none"/>
  <property name="var.victim" value="n3"/>
  <!-- Goes in front of a service's command. Once the file `doomed` exists, the service starts, serves, and
       is killed 0.3 s after its port has opened. -->
  <property name="var.doomed" value="python3 ${conf.dir}/doomed.py"/>
</configuration>
