<?xml version="1.0"?>
<!-- A campaign that writes as many formats as one can: a task that passes, then one that loses writes. -->
<configuration>
  <property name="system" value="redis"/>
  <property name="rounds" value="2"/>
  <property name="seed" value="1"/>
  <property name="task.period" value="0"/>
  <property name="client.rate" value="10"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="external.tool" value="NullExternalTool"/>
  <property name="events.max.size" value="64k"/>
  <property name="load.jtl" value="true"/>
  <property name="http.port" value="-1"/>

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
    <redis name="visit" address="n1">INCR visits</redis>
  </load>

  <task name="script">
    <action type="Script" name="mark" target="n1" duration="200ms" inject="./keep-owed.sh" heal="touch healed"/>
  </task>
  <task name="pause, then kill">
    <action id="a" type="PauseProcess" target="n1" duration="100ms"/>
    <action type="KillProcess" target="same:a" after="a.end" at="200ms" duration="200ms"/>
  </task>
</configuration>
