// These packages are installed on first use, apart from the project's own, so the parts in use are declared here.

declare module '@deepseek-ai/cordis' {
  export class Context {
    get<Service>(name: string): Service;
    provide(name: string, service: unknown): void;
    plugin(plugin: unknown): PromiseLike<unknown>;
    emit(event: string): void;
  }
}

declare module '@deepseek-ai/dsh-client-store' {}

declare module '@deepseek-ai/dsh-util-values' {
  export function snapshotJsonValue<Value>(value: Value): Value | undefined;
}
