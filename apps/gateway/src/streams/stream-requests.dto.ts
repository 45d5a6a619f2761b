import type { StreamMessage } from '@kimo/contracts';
import { anyText, Field, integer, mapOf, objectListOf, textMatching } from '@kimo/schema';

const sequence = integer(0, Number.MAX_SAFE_INTEGER);

export class ReadStreamQueryDto {
  @Field(textMatching('^[0-9]+$', 15, 'a sequence number'), 'Read the messages after this one.')
  after?: string;
}

export class ClearStreamDto {
  @Field(sequence, "The sequence number of the event log's next event.", { required: true })
  firstSequence!: number;
}

class StreamMessageDto implements StreamMessage {
  @Field(sequence, 'Where the message was in its stream.', { required: true })
  sequence!: number;

  @Field(textMatching('^(kimo|\\$KV)\\.[!-~]+$', 1_024, "a subject of KIMO's"), 'The subject.', { required: true })
  subject!: string;

  @Field(mapOf(anyText), 'The headers.')
  headers?: Record<string, string>;

  @Field(anyText, 'The content, if it is valid UTF-8.')
  text?: string;

  @Field(anyText, 'Any other content.')
  base64?: string;
}

export class AppendToStreamDto {
  @Field(objectListOf(StreamMessageDto), 'The messages, oldest first.', { required: true })
  items!: StreamMessageDto[];
}

export class SkipDeliveredDto {
  @Field(sequence, 'The last event that needs no delivery.', { required: true })
  upTo!: number;
}
