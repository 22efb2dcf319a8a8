import {
  type AttributeValue,
  DynamoDB,
  type QueryCommandInput,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import { chunk } from 'lodash-es';
import { millisecondsOf } from './leases.js';
import type { DynamoOptions } from './options.js';
import { newerFormat, storeFailure } from './shared.js';

export type Item = Record<string, AttributeValue>;
type Values = Record<string, string | number>;

const FORMAT_VERSION = 1;
const CREATION_SECONDS = 120;
const SIDE_BY_SIDE = 16;

/** The table, in plain values and with errors that name it. An item's key is a `pk` and an `sk`. */
export class Table {
  private readonly client: DynamoDB;
  private readonly name: { TableName: string };

  private constructor(private readonly options: DynamoOptions) {
    const { table, region, endpoint, credentials } = options;
    this.name = { TableName: table };
    // The notice is about later releases of the SDK than ours, and would be drawn across the chat.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
    this.client = new DynamoDB({
      ...(region && { region }),
      ...(endpoint && { endpoint }),
      ...(credentials && { credentials }),
    });
  }

  /** Creates the table if there is none. */
  static async open(options: DynamoOptions): Promise<Table> {
    const table = new Table(options);
    try {
      const format = await table.get('store', 'format').catch(async (error: Error) => {
        if (error.cause !== 'ResourceNotFoundException' || options.asFound) throw error;
        await table.create();
      });
      if (!format && !options.asFound)
        await table.update('store', 'format', 'SET version = if_not_exists(version, :v)', undefined, {
          v: FORMAT_VERSION,
        });
      if (Number(format?.version?.N) > FORMAT_VERSION)
        throw newerFormat(`The DynamoDB table ${options.table}`);
      return table;
    } catch (error) {
      table.close();
      throw error;
    }
  }

  async get(pk: string, sk: string): Promise<Item | undefined> {
    const input = { ...this.name, Key: keyOf(pk, sk), ConsistentRead: true };
    return (await this.sent((limit) => this.client.getItem(input, limit))).Item;
  }

  async put(pk: string, sk: string, attributes: Item): Promise<void> {
    await this.sent((limit) =>
      this.client.putItem({ ...this.name, Item: { ...keyOf(pk, sk), ...attributes } }, limit),
    );
  }

  /** The item as it was before, or nothing if the condition does not hold. */
  update(
    pk: string,
    sk: string,
    change: string,
    condition: string | undefined,
    values: Values,
  ): Promise<Item | undefined> {
    return this.sent((limit) =>
      this.client
        .updateItem(
          {
            ...this.name,
            Key: keyOf(pk, sk),
            UpdateExpression: change,
            ConditionExpression: condition,
            ExpressionAttributeValues: expressionValues(values),
            ReturnValues: 'ALL_OLD',
          },
          limit,
        )
        .then(({ Attributes = {} }) => Attributes, unless('ConditionalCheckFailedException')),
    );
  }

  async remove(pk: string, keys: string[]): Promise<void> {
    await inGroups(keys, (sk) =>
      this.sent((limit) => this.client.deleteItem({ ...this.name, Key: keyOf(pk, sk) }, limit)),
    );
  }

  /** Page by page. A page may be empty without being the last. */
  async *query(condition: string, values: Values, more: Partial<QueryCommandInput>): AsyncGenerator<Item> {
    const input: QueryCommandInput = {
      ...this.name,
      KeyConditionExpression: condition,
      ExpressionAttributeValues: expressionValues(values),
      ...more,
    };
    do {
      const { Items = [], LastEvaluatedKey } = await this.sent((limit) => this.client.query(input, limit));
      yield* Items;
      input.ExclusiveStartKey = LastEvaluatedKey;
    } while (input.ExclusiveStartKey);
  }

  /** The items of one partition whose keys lie between the two, in order. */
  async between(pk: string, low: string, high: string, attributes?: string): Promise<Item[]> {
    const items: Item[] = [];
    const more = { ConsistentRead: true, ProjectionExpression: attributes };
    for await (const item of this.query('pk = :pk AND sk BETWEEN :low AND :high', { pk, low, high }, more))
      items.push(item);
    return items;
  }

  close(): void {
    this.client.destroy();
  }

  private async create(): Promise<void> {
    const keyed = (hash: string, range: string) => [
      { AttributeName: hash, KeyType: 'HASH' as const },
      { AttributeName: range, KeyType: 'RANGE' as const },
    ];
    const indexes = ['listed', 'owned'];
    await this.sent(async (limit) => {
      await this.client
        .createTable(
          {
            ...this.name,
            BillingMode: 'PAY_PER_REQUEST',
            KeySchema: keyed('pk', 'sk'),
            AttributeDefinitions: [
              ...['pk', 'sk', ...indexes].map((AttributeName) => ({
                AttributeName,
                AttributeType: 'S' as const,
              })),
              { AttributeName: 'updatedAt', AttributeType: 'N' },
            ],
            GlobalSecondaryIndexes: indexes.map((IndexName) => ({
              IndexName,
              KeySchema: keyed(IndexName, 'updatedAt'),
              Projection: { ProjectionType: 'INCLUDE', NonKeyAttributes: ['summary'] },
            })),
          },
          limit,
        )
        .catch(unless('ResourceInUseException'));
      await waitUntilTableExists(
        { client: this.client, minDelay: 0.2, maxDelay: 2, maxWaitTime: CREATION_SECONDS },
        this.name,
      );
    });
  }

  private async sent<T>(request: (limit: { abortSignal: AbortSignal }) => Promise<T>): Promise<T> {
    const abortSignal = AbortSignal.timeout(millisecondsOf(this.options).timeout);
    try {
      return await request({ abortSignal });
    } catch (error) {
      const { name, message, code } = error as NodeJS.ErrnoException;
      const remedy = "Check the store's settings, your AWS credentials, and that the service can be reached.";
      const cause = name === 'AbortError' ? 'it did not answer in time' : message || code;
      throw Object.assign(storeFailure(error, `in DynamoDB table ${this.options.table}`, remedy, cause), {
        cause: name,
      });
    }
  }
}

export async function inGroups<T>(values: T[], request: (value: T) => Promise<unknown>): Promise<void> {
  for (const group of chunk(values, SIDE_BY_SIDE)) await Promise.all(group.map(request));
}

function keyOf(pk: string, sk: string): Item {
  return { pk: { S: pk }, sk: { S: sk } };
}

function expressionValues(values: Values): Item {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      `:${name}`,
      typeof value === 'string' ? { S: value } : { N: String(value) },
    ]),
  );
}

function unless(expected: string): (error: Error) => undefined {
  return (error) => {
    if (error.name !== expected) throw error;
    return undefined;
  };
}
