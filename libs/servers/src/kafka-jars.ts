import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findMaven, installOnce, run } from '@godwit/launcher';

const KAFKA_VERSION = '4.4.0';

/** The user's own Maven repository may not be writable, and remembers a failed download for a day. */
const MAVEN_OPTIONS = ['--batch-mode', '--strict-checksums', '-Dmaven.repo.local=repository'];

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>godwit</groupId><artifactId>kafka</artifactId><version>${KAFKA_VERSION}</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${KAFKA_VERSION}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
`;

/** The class path of Apache Kafka, which Maven fetches the first time. */
export async function kafkaClassPath(java: string): Promise<string> {
  const installed = await installOnce(`kafka-${KAFKA_VERSION}`, async (folder) => {
    const { program, env } = await findMaven(java);
    console.error(`Fetching Apache Kafka ${KAFKA_VERSION} with Maven into ${folder}. This happens once.`);
    await mkdir(folder);
    await writeFile(join(folder, 'pom.xml'), POM);
    await run(
      "Maven could not fetch Apache Kafka: check the network and Maven's proxy, mirror and certificate settings, and start again.",
      program,
      [...MAVEN_OPTIONS, 'dependency:copy-dependencies', '-DoutputDirectory=jars'],
      { cwd: folder, env },
    );
    await rm(join(folder, 'repository'), { recursive: true });
  });
  return join(installed, 'jars', '*');
}
