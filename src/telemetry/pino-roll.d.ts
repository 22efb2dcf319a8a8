declare module 'pino-roll' {
  export interface RollingFile extends NodeJS.EventEmitter {
    write(text: string): boolean;
    end(): void;
  }

  export default function roll(options: {
    file: string;
    size: string;
    limit: { count: number; removeOtherLogFiles: boolean };
    sync: boolean;
    mode: number;
  }): Promise<RollingFile>;
}
