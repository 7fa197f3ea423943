<?xml version="1.0"?>
<!-- Secures the HDFS and HBase examples, and fails the NameNode over. run.sh puts the two site values into the
     examples' own, and the KDC into their cluster. -->
<configuration>
  <property name="kerberos.keytab" value="tester.keytab"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>
  <property name="http.port" value="-1"/>
  <property name="var.java" value="java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Xss512k -Djava.security.krb5.conf=${conf.dir}/krb5.conf"/>

  <property><name>var.hadoop.secured</name><value><![CDATA[
    <property name="hadoop.security.authentication" value="kerberos"/>
    <property name="hadoop.security.auth_to_local" value="RULE:[2:$1](.*)s/.*/server/ DEFAULT"/>
    <property name="dfs.block.access.token.enable" value="true"/>
    <property name="ignore.secure.ports.for.testing" value="true"/>
    <property name="dfs.permissions.enabled" value="false"/>
    <property name="hadoop.http.filter.initializers" value="org.apache.hadoop.security.AuthenticationFilterInitializer"/>
    <property name="hadoop.http.authentication.type" value="kerberos"/>
    <property name="hadoop.http.authentication.kerberos.principal" value="HTTP/_HOST@LAB"/>
    <property name="hadoop.http.authentication.kerberos.keytab" value="${conf.dir}/servers.keytab"/>
    <property name="hadoop.http.authentication.signature.secret.file" value="${conf.dir}/krb5.conf"/>
    <property name="dfs.web.authentication.kerberos.principal" value="HTTP/_HOST@LAB"/>
    <property name="dfs.namenode.kerberos.principal" value="server/_HOST@LAB"/>
    <property name="dfs.namenode.keytab.file" value="${conf.dir}/servers.keytab"/>
    <property name="dfs.datanode.kerberos.principal" value="server/_HOST@LAB"/>
    <property name="dfs.datanode.keytab.file" value="${conf.dir}/servers.keytab"/>
    <property name="dfs.journalnode.kerberos.principal" value="server/_HOST@LAB"/>
    <property name="dfs.journalnode.keytab.file" value="${conf.dir}/servers.keytab"/>
    <property name="dfs.namenode.kerberos.internal.spnego.principal" value="HTTP/_HOST@LAB"/>
    <property name="dfs.journalnode.kerberos.internal.spnego.principal" value="HTTP/_HOST@LAB"/>
  ]]></value></property>

  <property><name>var.hbase.secured</name><value><![CDATA[
    <property name="hbase.security.authentication" value="kerberos"/>
    <property name="hbase.master.kerberos.principal" value="server/_HOST@LAB"/>
    <property name="hbase.master.keytab.file" value="${conf.dir}/servers.keytab"/>
    <property name="hbase.regionserver.kerberos.principal" value="server/_HOST@LAB"/>
    <property name="hbase.regionserver.keytab.file" value="${conf.dir}/servers.keytab"/>
    <property name="hbase.rest.kerberos.principal" value="server/_HOST@LAB"/>
    <property name="hbase.rest.keytab.file" value="${conf.dir}/servers.keytab"/>
    <property name="hbase.rest.authentication.type" value="kerberos"/>
    <property name="hbase.rest.authentication.kerberos.principal" value="HTTP/_HOST@LAB"/>
    <property name="hbase.rest.authentication.kerberos.keytab" value="${conf.dir}/servers.keytab"/>
  ]]></value></property>

  <task name="kill the active NameNode">
    <action id="kill" type="KillProcess" service="namenode" target="role:active" duration="25s"/>
  </task>
</configuration>
