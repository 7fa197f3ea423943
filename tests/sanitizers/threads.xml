<?xml version="1.0"?>
<!-- Keeps as many threads busy as one campaign can. Each task breaks the load's threshold, which raises an alert. -->
<configuration>
  <include file="../zoo/store.xml"/>
  <property name="external.tool" value="EtcdExternalDataValidator,LoadExternalTool,MonitorExternalTool"/>
  <property name="client.timeout" value="1s"/>
  <property name="monitor.interval" value="200ms"/>
  <property name="load.threshold.p99" value="1ms"/>
  <property name="load.jtl" value="true"/>
  <property name="on.failure" value="continue"/>
  <property name="rounds" value="3"/>
  <property name="http.port" value="0"/>
  <property name="alert.retries" value="0"/>

  <load connections="4" threads="2" rate="40" timeout="1s">
    <counter name="id" max="100"/>
    <http name="put" method="POST" url="http://n1:2379/v3/kv/put" address="n1,n2,n3" balance="spread">{"key":"${id.base64}","value":"eA=="}</http>
  </load>

  <task name="side-by-side">
    <action id="pause" type="PauseProcess" target="role:leader" duration="1s"/>
    <action type="NetworkDelay" target="all" until="pause.end"/>
    <action id="cut" type="Partition" target="same:pause" after="pause.end"/>
    <action type="KillProcess" target="same:pause" after="cut.end"/>
  </task>
</configuration>
