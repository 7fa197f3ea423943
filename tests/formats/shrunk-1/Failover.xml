<?xml version="1.0"?>
<!-- Written by `failover shrink`. It failed 1 of 1 time (lost-write). Once the cause is gone, it passes. -->
<configuration>
  <property name="script.dir" value="${conf.dir}/files/scripts/" />
  <property name="script.files" value="keep-owed.sh" />
  <property name="client.rate" value="10" />
  <property name="events.max.size" value="64k" />
  <property name="external.tool" value="NullExternalTool" />
  <property name="load.jtl" value="false" />
  <property name="seed" value="1" />
  <property name="system" value="redis" />
  <property name="task.period" value="0" />
  <cluster lab="true">
    <service name="redis" nodes="n1" port="6379">
      <file path="redis.conf">
        bind ${node.address}
        protected-mode no
        save ""
      </file>
      <start>redis-server ${service.dir}/redis.conf</start>
    </service>
  </cluster>
  <load connections="1" rate="5">
    <redis address="n1" name="visit">INCR visits</redis>
  </load>
  <property name="action.provider" value="FileActionProvider" />
  <property name="policy" value="OneByOneActionPolicy" />
  <property name="rounds" value="1" />
  <task name="KillProcess">
    <action id="2" type="KillProcess" service="redis" target="role:leader" duration="100ms" />
  </task>
</configuration>
