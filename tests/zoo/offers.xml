<?xml version="1.0"?>
<!-- What a policy may choose from when it looks for a bug of the zoo. -->
<configuration>
  <action type="KillProcess" target="role:leader"/>
  <action type="KillProcess" target="role:follower"/>
  <action type="PauseProcess" target="role:leader"/>
  <action type="PauseProcess" target="role:follower"/>
  <action type="Partition" target="role:leader"/>
  <action type="Partition" target="role:follower"/>
</configuration>
