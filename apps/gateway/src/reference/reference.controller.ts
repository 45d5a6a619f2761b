import { Controller, Get, Header } from '@nestjs/common';
import { Access } from '../auth/access';
import { openApi } from './openapi';
import { REFERENCE_POLICY, referencePage } from './reference-page';

@Controller()
@Access('open')
export class ReferenceController {
  // Anybody may ask, so neither is built twice.
  private readonly document = JSON.stringify(openApi());
  private readonly html = referencePage();

  @Get('api/v1/openapi.json')
  @Header('content-type', 'application/json')
  description(): string {
    return this.document;
  }

  @Get('docs')
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', REFERENCE_POLICY)
  page(): string {
    return this.html;
  }
}
