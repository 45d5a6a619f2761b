// <kimo-instance>: the panel in a challenge's dialog. As a custom element it works in any theme that shows the dialog.
(() => {
  const POLL_WHILE_STARTING_MS = 2000;
  const POLL_MS = 10000;
  const LABELS = {
    Pending: 'Waiting',
    Creating: 'Starting…',
    Running: 'Running',
    Expiring: 'Running, for less than a minute',
    Unhealthy: 'Not answering',
    Failed: 'It did not start',
    Expired: 'Expired',
    Terminating: 'Stopped',
  };
  const STARTING = ['Pending', 'Creating'];
  const STARTED = ['Running', 'Expiring', 'Unhealthy'];
  const QUESTIONS = {
    reset: (name) => `Reset ${name}? Everything that you and your team changed in it is lost.`,
    stop: (name) => `Stop ${name}? Everything that you and your team changed in it is lost.`,
  };
  const UNREACHABLE = { code: 'unavailable', message: 'The server did not answer. Check your connection.' };
  const SIGNED_OUT = { code: 'forbidden', message: 'You cannot use this challenge now. Log in, or reload the page.' };

  /** Every child that is a string becomes text, so nothing from the server is ever read as HTML. */
  function element(tag, properties, ...children) {
    const created = Object.assign(document.createElement(tag), properties);
    created.append(...children.filter(Boolean));
    return created;
  }

  const button = (label, style, onclick) =>
    element('button', { type: 'button', className: `btn btn-sm ${style}`, onclick }, label);

  function formatTimeLeft(ms) {
    const seconds = Math.max(0, Math.floor(ms / 1000));
    const [minutes, hours] = [Math.floor(seconds / 60) % 60, Math.floor(seconds / 3600)];
    const pad = (number) => String(number).padStart(2, '0');
    return `${hours > 0 ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)} left`;
  }

  /** Plain HTTP has no navigator.clipboard. */
  async function copy(code) {
    if (navigator.clipboard) return navigator.clipboard.writeText(code.textContent);
    getSelection().selectAllChildren(code);
    document.execCommand('copy');
  }

  function copyableLine(label, value, description) {
    const isLink = /^https?:\/\//.test(value);
    const link = isLink && element('a', { href: value, target: '_blank', rel: 'noreferrer' }, value);
    const code = element('code', {}, link || value);
    const copyButton = button('Copy', 'btn-outline-secondary', async () => {
      await copy(code);
      copyButton.textContent = 'Copied';
      setTimeout(() => (copyButton.textContent = 'Copy'), 2000);
    });
    copyButton.setAttribute('aria-label', `Copy the ${description}`);
    return element('div', { className: 'kimo-row kimo-line' }, label && element('small', {}, label), code, copyButton);
  }

  function addressLines(endpoints) {
    return endpoints.flatMap(({ name, connect, ticket }) => [
      copyableLine(endpoints.length > 1 && name, connect, `${name} address`),
      ...(ticket ? [copyableLine('ticket', ticket, `${name} ticket`)] : []),
    ]);
  }

  function noteOn({ phase, message, asleep, outdated, shared }) {
    if (asleep) return 'It is asleep. Connect to wake it: it starts afresh, at the same address.';
    const hasUpdate = outdated && !shared && STARTED.includes(phase);
    return [message, hasUpdate && 'The challenge has been updated. Reset to get the new version.']
      .filter(Boolean)
      .join(' ');
  }

  class InstancePanel extends HTMLElement {
    /** Undefined until the first answer, and null while the team has no instance. */
    instance = undefined;
    clockOffsetMs = 0;
    nextPollAt = 0;
    /** Counts requests, so that a slow answer does not replace a newer one. */
    requestCount = 0;
    isBusy = false;
    /** The refusal of an action stays until the next action. That of a read stays until a read succeeds. */
    refusals = {};
    /** The action that waits for the player's confirmation. */
    question = undefined;

    connectedCallback() {
      const actionButton = (action, label, style) => button(label, style, () => this.ask(action));
      this.parts = {
        state: element('strong', {}),
        timer: element('span', {}),
        note: element('p', { className: 'small' }),
        addresses: element('div', {}),
        refusal: element('div', { className: 'alert alert-warning' }),
        question: element('p', {}),
      };
      this.buttons = {
        start: actionButton('start', 'Start', 'btn-primary'),
        extend: actionButton('extend', 'Extend', 'btn-outline-secondary'),
        reset: actionButton('reset', 'Reset', 'btn-outline-secondary'),
        stop: actionButton('stop', 'Stop', 'btn-outline-danger'),
        cancel: button('Cancel', 'btn-outline-secondary', () => this.ask(undefined)),
        confirm: button('Yes', 'btn-danger', () => this.act(this.question.action, this.question.challengeId)),
      };
      const { state, timer, note, addresses, refusal, question } = this.parts;
      state.setAttribute('role', 'status');
      timer.setAttribute('role', 'timer');
      refusal.setAttribute('role', 'alert');
      const actions = element('div', { className: 'kimo-row kimo-actions' }, ...Object.values(this.buttons));
      this.replaceChildren(
        element('div', { className: 'kimo-row' }, state, timer),
        note,
        addresses,
        refusal,
        question,
        actions,
      );
      this.tabIndex = -1;
      this.ticker = setInterval(() => this.tick(), 250);
      void this.request('read');
    }

    disconnectedCallback() {
      clearInterval(this.ticker);
    }

    /** A closed dialog stays in the page, and must not go on polling. */
    tick() {
      if (document.hidden || this.offsetParent === null) return;
      if (Date.now() >= this.nextPollAt) void this.request('read');
      else this.render();
    }

    ask(action, challengeId = this.dataset.challengeId, name = 'it') {
      if (this.isBusy) return;
      this.question = QUESTIONS[action] && { action, challengeId, name };
      if (action && !this.question) return void this.act(action, challengeId);
      this.render();
      if (this.question) this.buttons.cancel.focus();
    }

    async act(action, challengeId) {
      this.question = undefined;
      this.refusals = {};
      this.isBusy = true;
      await this.request(action, challengeId);
      this.isBusy = false;
      this.render();
    }

    async request(action, challengeId = this.dataset.challengeId) {
      const count = ++this.requestCount;
      this.nextPollAt = Infinity;
      this.render();
      const { instance, now, refusal } = await this.send(action, challengeId);
      if (count !== this.requestCount) return;
      this.refusals[action === 'read' ? 'read' : 'action'] = refusal;
      if (!refusal && challengeId === this.dataset.challengeId) {
        // A teammate has started or stopped the instance, so an earlier refusal no longer applies.
        if (Boolean(instance) !== Boolean(this.instance)) this.refusals = {};
        this.instance = instance;
        this.clockOffsetMs = now - Date.now();
      }
      this.nextPollAt = Date.now() + (STARTING.includes(this.instance?.phase) ? POLL_WHILE_STARTING_MS : POLL_MS);
      this.render();
    }

    async send(action, challengeId) {
      const isRead = action === 'read';
      try {
        const response = await fetch(`${this.dataset.routes}/${challengeId}/${isRead ? 'instance' : action}`, {
          method: isRead ? 'GET' : 'POST',
          cache: 'no-store',
          headers: { 'Content-Type': 'application/json', 'CSRF-Token': window.init.csrfNonce },
        });
        const body = await response.json().catch(() => ({}));
        // CTFd's own refusals, as of a visitor or a banned team, are not in the plugin's format.
        return body.now || body.refusal ? body : { refusal: response.status < 500 ? SIGNED_OUT : UNREACHABLE };
      } catch {
        return { refusal: UNREACHABLE };
      }
    }

    render() {
      const { instance, question } = this;
      const { phase, queuePosition, shared, expiresAt, extendableFrom, endpoints } = instance ?? {};
      const now = Date.now() + this.clockOffsetMs;
      const [hasStarted, isStarting] = [STARTED.includes(phase), STARTING.includes(phase)];
      const idle = instance === undefined ? 'Your instance' : 'No instance is running';
      this.show('state', queuePosition ? `Number ${queuePosition} in the queue` : (LABELS[phase] ?? idle));
      this.show('timer', hasStarted && expiresAt && formatTimeLeft(Date.parse(expiresAt) - now));
      this.show('note', instance && noteOn(instance));
      this.show('question', question && QUESTIONS[question.action](question.name));
      this.show('addresses', hasStarted && endpoints, addressLines);
      this.show('refusal', this.refusals.action ?? this.refusals.read, (refusal) => this.refusalLines(refusal));

      const hadFocus = this.contains(document.activeElement);
      const offered = question
        ? { cancel: true, confirm: true }
        : {
            start: instance !== undefined && !hasStarted && !isStarting,
            extend: hasStarted && extendableFrom && Date.parse(extendableFrom) <= now,
            reset: hasStarted && !shared,
            stop: (hasStarted || isStarting) && !shared,
          };
      for (const [name, each] of Object.entries(this.buttons)) {
        each.hidden = !offered[name];
        each.classList.toggle('disabled', this.isBusy);
      }
      if (hadFocus && document.activeElement.hidden) this.focus();
    }

    /** Rebuilds a part only when its value has changed, so that a selection or the focus in it survives a tick. */
    show(name, value, toChildren = (text) => [text]) {
      const part = this.parts[name];
      const key = JSON.stringify(value || null);
      if (part.shownKey === key) return;
      part.shownKey = key;
      part.hidden = !value;
      if (part.contains(document.activeElement)) this.focus();
      part.replaceChildren(...(value ? toChildren(value) : []));
    }

    refusalLines({ message, holders = [] }) {
      const lines = holders.map(({ challengeId, name, teammate }) => {
        const stop = challengeId && button('Stop', 'btn-danger', () => this.ask('stop', String(challengeId), name));
        stop?.setAttribute('aria-label', `Stop ${name}`);
        const remedy = teammate ? element('small', {}, `Only ${teammate} can stop it.`) : stop;
        return element('div', { className: 'kimo-row kimo-line' }, element('span', {}, name), remedy);
      });
      return [message, ...lines];
    }
  }

  customElements.define('kimo-instance', InstancePanel);
})();
