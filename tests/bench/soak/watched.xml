<?xml version="1.0"?>
<!-- Everything that runs beside a campaign, with caps small enough for a soak to reach. -->
<configuration>
  <property name="http.port" value="0"/>
  <property name="events.max.size" value="2m"/>
  <property name="history.max.size" value="4m"/>
  <property name="load.log.limit" value="2m"/>
  <property name="load.jtl" value="true"/>
  <property name="run.max.size" value="64m"/>
  <property name="external.keys" value="100"/>

  <load connections="2" rate="40">
    <random name="id" min="1" max="50"/>
    <http name="put" method="POST" url="http://n1:2379/v3/kv/put" address="n1,n2,n3" timeout="500ms">
      {"key":"${id.base64}","value":"${id.base64}"}
    </http>
  </load>
</configuration>
