import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { BusClient, type BusResponse } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { pcapngHeader } from '@kimo/domain';

/** Turns the pages of a capture that the adapter reads into one pcapng file. */
@Injectable()
export class CaptureFileService {
  constructor(private readonly bus: BusClient) {}

  async open(name: string, requestId: string): Promise<Readable> {
    const readPage = (after: number): Promise<BusResponse<'kimo.adapter.capture'>> =>
      this.bus.request('kimo.adapter.capture', { name, after }, { requestId });
    let page = await readPage(0);
    if (page.blocks === '')
      throw new Refusal('not_found', 'No traffic of this instance is stored. Its template must have `capture`.');
    async function* file(): AsyncGenerator<Buffer> {
      yield pcapngHeader();
      for (; ; page = await readPage(page.next)) {
        yield Buffer.from(page.blocks, 'base64');
        if (page.next === null) return;
      }
    }
    return Readable.from(file(), { objectMode: false });
  }
}
