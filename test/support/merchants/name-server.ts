import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import packet from 'dns-packet';

/** Returns IPv4 addresses, an empty list for a name that does not exist, or undefined to leave the query unanswered. */
type Zone = (name: string, type: string) => string[] | undefined;

export async function startNameServer(zone: Zone) {
  const asked: string[] = [];
  const socket = createSocket('udp4', (message, { port, address }) => {
    const { id, questions = [] } = packet.decode(message);
    const { name, type } = questions[0];
    if (type === 'A') asked.push(name);
    const addresses = zone(name, type);
    if (!addresses) return;
    const answers = type === 'A' ? addresses.map((data) => ({ type, name, ttl: 0, data })) : [];
    const flags = packet.RECURSION_AVAILABLE | (addresses.length === 0 ? 3 : 0);
    socket.send(packet.encode({ type: 'response', id, flags, questions, answers }), port, address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return { address: `127.0.0.1:${socket.address().port}`, asked, close: () => void socket.close() };
}
