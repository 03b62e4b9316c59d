<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats><format>tar.gz</format></formats>
  <files>
    <file><source>src/dist/bin/tidemark</source><outputDirectory>bin</outputDirectory><fileMode>0755</fileMode></file>
    <file><source>src/dist/lib/launch.sh</source><outputDirectory>lib</outputDirectory><fileMode>0644</fileMode></file>
    <file><source>target/tidemark.jar</source><outputDirectory>lib</outputDirectory><fileMode>0644</fileMode></file>
    <file><source>target/classes.list</source><outputDirectory>lib</outputDirectory><fileMode>0644</fileMode></file>
  </files>
  <fileSets>
    <fileSet>
      <directory>.</directory>
      <includes><include>README.md</include><include>docs/*</include><include>sql/*</include></includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>src/test/resources/cases/11-flights</directory>
      <outputDirectory>examples/flights</outputDirectory>
      <excludes><exclude>expected/**</exclude></excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
