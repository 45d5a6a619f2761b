import { Answers, type Answer, type Ask, BusController } from '@kimo/bus';
import { Authenticator } from './authenticator';

@BusController()
export class AuthHandler {
  constructor(private readonly authenticator: Authenticator) {}

  @Answers('kimo.adapter.authenticate')
  authenticate(request: Ask<'kimo.adapter.authenticate'>): Promise<Answer<'kimo.adapter.authenticate'>> {
    return this.authenticator.authenticate(request);
  }
}
