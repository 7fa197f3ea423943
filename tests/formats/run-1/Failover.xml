<?xml version="1.0"?>
<configuration>
  <property name="script.dir" value="${conf.dir}/files/scripts/" />
  <property name="script.files" value="keep-owed.sh" />
  <property name="action.provider" value="FileActionProvider" />
  <property name="client.rate" value="10" />
  <property name="events.max.size" value="64k" />
  <property name="external.tool" value="NullExternalTool" />
  <property name="load.jtl" value="true" />
  <property name="policy" value="OneByOneActionPolicy" />
  <property name="rounds" value="2" />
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
  <task name="script">
    <action duration="200ms" heal="touch healed" inject="./keep-owed.sh" name="mark" target="n1" type="Script" />
  </task>
  <task name="pause, then kill">
    <action duration="100ms" id="a" target="n1" type="PauseProcess" />
    <action after="a.end" at="200ms" duration="200ms" target="same:a" type="KillProcess" />
  </task>
</configuration>
