import type { Command } from 'commander';
import { examples, type JsonOption, operatorCommand } from '../options.js';
import { printTable } from '../output/table.js';
import { print, printJson } from '../output/terminal.js';
import { operatorConfig } from '../settings.js';

export function topicsCommand(): Command {
  return operatorCommand(
    'topics',
    'the topics, groups and ACLs that the service needs',
    'Prints the topics, consumer groups and ACLs that the service needs under its settings, without connecting.',
  )
    .addHelpText('after', examples('topics', 'topics --json'))
    .action(async ({ json }: JsonOption) => {
      const { topicPlan, withSources } = await import('../../kafka/topic-plan.js');
      const { settings, sources } = await operatorConfig();
      const plan = withSources(topicPlan(settings), settings, sources);
      if (json) return printJson(plan);

      printTable(
        ['TOPIC', 'PARTITIONS', 'CONFIG', 'HOLDS'],
        plan.topics.map(({ name, partitions, config, holds }) => {
          const pairs = Object.entries(config).map((pair) => pair.join('='));
          return [name, partitions, pairs.join(' ') || undefined, holds];
        }),
      );
      const { factor, minInSyncReplicas } = plan.replication;
      print(
        `Give each ${factor} replicas and min.insync.replicas=${minInSyncReplicas}, if the cluster has the brokers.`,
      );
      print();
      printTable(
        ['GROUP', 'READS'],
        plan.groups.flatMap(({ name, topics }) => topics.map((topic, index) => [index === 0 ? name : '', topic])),
      );
      print();
      printTable(
        ['ACL ON', 'NAME', 'OPERATIONS'],
        plan.acls.map(({ resource, name, operations }) => [resource, name, operations.join(', ')]),
      );
    });
}
