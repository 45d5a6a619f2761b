import { type EndpointAddress, openEndpoint } from '../endpoints/open-endpoint';

const ANSWER_TIMEOUT_MS = 5_000;
// The length of "HTTP/1.1 200".
const STATUS_LENGTH = 12;

/** Tells the protocol from the start of an answer. Returns undefined for silence, and for an ingress's error page. */
function protocolOfAnswer(answer: string): 'http' | 'tcp' | undefined {
  if (answer === '' || /^HTTP\/1\.[01] 50[234]/.test(answer)) return undefined;
  return /^HTTP\/\d/.test(answer) ? 'http' : 'tcp';
}

/** Sends one HTTP request to an endpoint, and tells from the answer what it speaks. */
export async function detectProtocol(endpoint: EndpointAddress): Promise<'http' | 'tcp' | undefined> {
  const socket = await openEndpoint(endpoint, AbortSignal.timeout(ANSWER_TIMEOUT_MS)).catch(() => undefined);
  if (!socket) return undefined;
  return new Promise((resolve) => {
    let answer = '';
    socket.write(`GET / HTTP/1.1\r\nHost: ${endpoint.host}:${endpoint.port}\r\nConnection: close\r\n\r\n`);
    socket.setEncoding('latin1').on('data', (text: string) => {
      answer += text;
      if (answer.length >= STATUS_LENGTH || !'HTTP/'.startsWith(answer.slice(0, 5))) socket.destroy();
    });
    socket.on('close', () => resolve(protocolOfAnswer(answer)));
  });
}
